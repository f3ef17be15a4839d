local function tree(depth)
	return depth == 0 and {} or { tree(depth - 1), tree(depth - 1) }
end

local function size(node)
	return node[1] and 1 + size(node[1]) + size(node[2]) or 1
end

local limit, count = tonumber(arg[2]), 0
if arg[1] == "trees" then
	local kept = tree(limit)
	for _ = 1, 400 do count = count + size(tree(10)) end
	count = count + size(kept)
else
	local prime = {}
	for i = 1, limit do prime[i] = true end
	for i = 2, limit do
		if prime[i] then
			count = count + 1
			for multiple = 2 * i, limit, i do prime[multiple] = false end
		end
	end
end
print(count)
